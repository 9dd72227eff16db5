"""Other services' protocols, translated to and from `docflow.jobs`."""
