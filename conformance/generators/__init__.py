"""Turn an op into a program. No generator imports a framework."""
