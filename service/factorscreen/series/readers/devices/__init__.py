"""Exports of pupillometers, a module a device."""
