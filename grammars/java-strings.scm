; Every expression that can spell a selector, for the search by value.
[
  (string_literal)
  (binary_expression operator: "+")
] @string

; What a string is given to tells a lookup from an assertion.
(method_invocation
  name: (identifier) @call
  arguments: (argument_list [(string_literal) (binary_expression)] @argument))

(element_value_pair
  key: (identifier) @call
  value: [(string_literal) (binary_expression)] @argument)

; The members that a test can name to get at a string.
(variable_declarator name: (identifier) @name) @definition
(field_declaration declarator: (variable_declarator name: (identifier) @name)) @definition
(method_declaration name: (identifier) @name) @definition
(assignment_expression left: [(identifier) @name (field_access field: (identifier) @name)]) @definition
