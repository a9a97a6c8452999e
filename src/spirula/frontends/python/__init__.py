"""The Python front end: a function and the description of its arguments into IR.

It interprets the syntax tree over abstract values. Whatever is known at compile time is the Python
object itself and is computed at once; the rest builds IR. There is no separate typing pass.

| Layer | Files |
|---|---|
| Contract with the runtime | `signature`, `translation`; `kernel` is the way in |
| Source | `source` finds it, `bytecode` checks it, `liveness` analyses its variables |
| State | `values`, `context`, `variables`, `captures` |
| Scalars | `kinds` (all promotion), `casts`, `arithmetic`, `integers`, `host`, `tables` |
| Arrays | `views`, `elementwise`, `overlap`, `gathers`, `updates` |
| Paths that meet | `forms`, `merging`, `carrying` |
| Statements | `statements`, `loops`, `series`, `patterns`, `printing` |
| Expressions | `expressions`, `subscripts`, `attributes`, `containers`, `comprehensions` |
| Calls | `calls`, `outlining` |
| Known functions | `work_items`, `maths`, `python_builtins`, `array_functions`, `reductions` |
| Known functions, as kernel code | `prelude` |

Each file registers the syntax and the functions that it translates in the tables of `context`.
"""
