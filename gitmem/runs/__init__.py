"""Resumable work: checkpoints, receipts and the delivery gate."""
