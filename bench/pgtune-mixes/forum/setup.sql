SELECT setseed(0.1);
CREATE TABLE members AS
SELECT id, 'member_' || md5(id::text) AS name, id % 50 AS country FROM generate_series(1, 10000) id;
CREATE TABLE threads AS
SELECT id, 1 + id % 60 AS board, md5('t' || id) AS title, 0 AS replies
FROM generate_series(1, 20000) id;
CREATE TABLE posts AS
SELECT id, 1 + floor(20000 * random())::int AS thread_id,
       1 + floor(10000 * random() ^ 2)::int AS member_id, id / 100 AS day,
       (30 * random() ^ 4)::int AS score, md5('p' || id) AS body
FROM generate_series(1, 120000) id;
ALTER TABLE members ADD PRIMARY KEY (id);
ALTER TABLE threads ADD PRIMARY KEY (id);
CREATE INDEX ON posts (id);
CREATE INDEX ON posts (thread_id);
CREATE INDEX ON posts (member_id);
CREATE INDEX ON posts (day);
VACUUM (FREEZE, ANALYZE) members, threads, posts;
