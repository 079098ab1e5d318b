"""Wiring an agent's client to gitmem, with one module for each client."""

from gitmem.setup.clients.connection import CLIENTS, HOOKS, connect, connected, disconnect

__all__ = ["CLIENTS", "HOOKS", "connect", "connected", "disconnect"]
