; Wine runs 32-bit programs only with the libraries of a second architecture.
Target amd64-unicode
