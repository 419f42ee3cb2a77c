"""The explorer in a browser. The server hands over the library's results, and the page only draws them."""
