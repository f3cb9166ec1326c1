/* What dagger's options say of its teacher, whom the run consults. */
#ifndef TROP_ALGO_DAGGER_H
#define TROP_ALGO_DAGGER_H

#define TROP_TEACHER_OPTION(X) X(TEXT, teacher, "none", 0, 0, "A run or a policy's file to imitate")

#define TROP_TEACHER_OPTIONS(X) \
    TROP_TEACHER_OPTION(X) \
    X(REAL, teacher_decay, "0.5", 0, 1, \
      "In round i of train_freq steps, from 0, the teacher acts with this chance to the power i")

#endif
