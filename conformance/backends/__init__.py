"""A folder for each framework, with its routes, its runtimes and its known issues.

Only a folder's routes.py is imported by the parent. Its other modules run in workers.
"""
