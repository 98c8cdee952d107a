; Every expression that can spell a selector, for the search by value.
[
  (string)
  (template_string)
  (regex)
  (binary_expression)
] @string

; What a string is given to tells a lookup from an assertion.
(call_expression
  function: (_) @call
  arguments: (arguments [(string) (template_string) (regex) (binary_expression)] @argument))

; The members that a test can name to get at a string.
(pair key: (_) @name) @definition
(variable_declarator name: (_) @name) @definition
(public_field_definition name: (_) @name) @definition
(method_definition name: (_) @name) @definition
(assignment_expression left: (_) @name) @definition
