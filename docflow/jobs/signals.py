from django.dispatch import Signal

# Sent with `job`, inside the transaction that makes it done or failed, and again to redeliver.
# The job's door answers by posting its own kind of callback to the outbox.
callback_due = Signal()

# Sent with `job`, inside the transaction that makes it done or failed, whatever its door.
job_ended = Signal()
