"""The outbox: messages owed to receivers, kept until they are taken."""
