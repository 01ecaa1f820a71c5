"""The numbers: who is compared with whom, and by how much each wins. Nothing here writes or draws."""
