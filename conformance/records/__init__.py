"""What a run stores, as typed records; the folder that holds them; and their schemas."""
