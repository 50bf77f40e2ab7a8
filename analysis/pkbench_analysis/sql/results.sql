SELECT {columns} FROM {view};
