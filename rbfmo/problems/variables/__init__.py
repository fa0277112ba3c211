"""Problems with declared variables, and the operators that suit each kind."""
