; Every expression that can spell a selector, for the search by value.
[
  (string)
  (concatenated_string)
  (binary_operator operator: "+")
] @string

; What a string is given to tells a lookup from an assertion. After a strategy, it is the second argument.
(call
  function: (_) @call
  arguments: (argument_list . [(string) (concatenated_string) (binary_operator)] @argument))

; The members that a test can name to get at a string.
(pair key: (string (string_content) @name)) @definition
(assignment left: (_) @name) @definition
(function_definition name: (_) @name) @definition
