SLOW = ()
