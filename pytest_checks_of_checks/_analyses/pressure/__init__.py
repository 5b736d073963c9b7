"""How much of each check the examples pin, and the cases that would pin the rest."""
