root: true
extends: eslint:recommended
env: {browser: true, es2022: true}
parserOptions: {sourceType: module}
rules:
  eqeqeq: error
  no-var: error
  prefer-const: error
  semi: error
  no-restricted-properties:
    - error
    - {property: innerHTML, message: Text from the server must stay text.}
