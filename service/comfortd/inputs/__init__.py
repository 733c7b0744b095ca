"""The one definition of the inputs, and the checks that every interface applies to them."""
