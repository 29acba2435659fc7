"""All that a front end may know of the store, the queue and the model server."""
