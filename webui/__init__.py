"""The pages and the JSON API. They hold no logic of their own: everything goes through `Library`."""
