\set thread random(1, 20000)
SELECT m.name, p.body FROM posts p JOIN members m ON m.id = p.member_id
WHERE p.thread_id = :thread ORDER BY p.id;
