name: quick
