"""The outbox: messages that are stored and retried until their receivers accept them."""
