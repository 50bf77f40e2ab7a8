"""One file from which a reviewer can make a database's rows and figures again."""
