\set thread random(1, 20000)
\set member random(1, 10000)
BEGIN;
INSERT INTO posts VALUES (0, :thread, :member, 1201, 0, md5(:member::text));
UPDATE threads SET replies = replies + 1 WHERE id = :thread;
COMMIT;
