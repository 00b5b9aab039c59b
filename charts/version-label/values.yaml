# With true, a + in the version becomes _. That is the fix.
replacePlus: false
