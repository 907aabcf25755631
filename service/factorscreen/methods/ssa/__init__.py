"""Singular spectrum analysis of one or several channels. A series is channel × time here."""
