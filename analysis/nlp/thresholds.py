"""The tuned numbers of the built-in modules."""

MAX_EXCERPT, BATCH_LENGTH = 10_000, 12_000  # characters; more costs spaCy memory and gains no speed
MAX_VOCABULARY = 1_000_000  # strings; a model keeps every word, so it is then loaded afresh
MAX_HEADING = 200  # characters; a longer paragraph without a full stop was cut by the page
MAX_REQUEST = 50_000  # characters; half of CoreNLP's limit, since it counts some twice
