/* Ten philosophers, of whom the last takes the right fork first. */

bit fork[10];

#define PHILOSOPHER(name, first, second) \
active proctype name() { \
  do \
  :: skip; \
     d_step { !fork[first]; fork[first] = 1 }; \
     d_step { !fork[second]; fork[second] = 1 }; \
     fork[second] = 0; \
     fork[first] = 0 \
  od \
}

PHILOSOPHER(p0, 0, 1)
PHILOSOPHER(p1, 1, 2)
PHILOSOPHER(p2, 2, 3)
PHILOSOPHER(p3, 3, 4)
PHILOSOPHER(p4, 4, 5)
PHILOSOPHER(p5, 5, 6)
PHILOSOPHER(p6, 6, 7)
PHILOSOPHER(p7, 7, 8)
PHILOSOPHER(p8, 8, 9)
PHILOSOPHER(p9, 0, 9)
