"""A model reads recorded conversations, and code verifies what it says of them."""
