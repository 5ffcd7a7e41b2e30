"""Measures cdrstore beside its peers. Run it as tools/bench."""
