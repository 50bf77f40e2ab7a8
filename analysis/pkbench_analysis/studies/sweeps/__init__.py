"""Any metric against whatever was swept."""
