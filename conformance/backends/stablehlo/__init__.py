"""StableHLO's own verifier and interpreter, and MHLO's verifier."""
