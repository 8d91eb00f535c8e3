"""Refunds through a production stack that is being broken, checked against the vendor's ledger: `make chaos`."""
