cases:
- {"name": "finite", "dtype": "float32", "shape": [3], "reducer": "max", "window_dimensions": [2], "data": ["1.0", "3.0", "2.0"]}
- {"name": "nan", "dtype": "float32", "shape": [3], "reducer": "max", "window_dimensions": [2], "data": ["1.0", "nan", "2.0"]}
- {"name": "pair", "dtype": ["float16", "int8"], "shape": [3], "reducer": "argmax", "window_dimensions": [2], "padding": [[0, 1]], "data": ["scattered", "index"]}
- {"name": "zero_stride", "dtype": "float32", "shape": [2], "reducer": "max", "window_dimensions": [2], "window_strides": [0], "data": "count", "invalid": "C7"}
