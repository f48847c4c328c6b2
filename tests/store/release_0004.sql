-- What version 0.1.0 stored of the model `trees`: two published runs and a held one. Made with pg_dump.
INSERT INTO pagemodel.branches (run, id, "position", state, reason, input, label, payload, parent, root, stage, level, task, held, finished, engine, why, proof) VALUES
	('611cc3623bed49218309a5f172221c0a', '0f7939a697d6c95f', '\x00', 'done', NULL, '', 'start', '\xd8b7a5fcc4be7313b419141335a662cd46f323d1b7d609f5a65ffb091b3894908a3ab0ddf9d3e6d3046358b32d8b72dc954312621e67230f15183decb65ba38f732bc3849d1f648ee948ca529680ee293cd6f07b07f9644bfd8037e5b923ebcf1ae25a13529f3436bc1c31d170a67766608d13e4a827d3', NULL, NULL, 0, 0, 'local', false, 0, NULL, NULL, NULL);
INSERT INTO pagemodel.changes (id, model, key, run, as_of, change, before, after, fields, restated_by) VALUES
	(1, 'trees', '1', 'dd2a8fd4503d4064b813f0cbf2e470be', '2026-01-02 00:00:00+00', 'added', NULL, '{"id": "1", "name": "0001Oak"}', NULL, NULL),
	(2, 'trees', '2', 'dd2a8fd4503d4064b813f0cbf2e470be', '2026-01-02 00:00:00+00', 'added', NULL, '{"id": "2", "name": "0002Elm"}', NULL, NULL),
	(3, 'trees', '3', 'dd2a8fd4503d4064b813f0cbf2e470be', '2026-01-02 00:00:00+00', 'added', NULL, '{"id": "3", "name": "0003Fir"}', NULL, NULL),
	(4, 'trees', '4', 'fecb2c769157420883355491cd0dcbab', '2026-01-03 00:00:00+00', 'added', NULL, '{"id": "4", "name": "0004Yew"}', NULL, NULL),
	(5, 'trees', '3', 'fecb2c769157420883355491cd0dcbab', '2026-01-03 00:00:00+00', 'removed', '{"id": "3", "name": "0003Fir"}', NULL, NULL, NULL);
INSERT INTO pagemodel.records (model, key, data, first_seen, last_seen, place) VALUES
	('trees', '1', '{"id": "1", "name": "0001Oak"}', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 1),
	('trees', '2', '{"id": "2", "name": "0002Elm"}', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 2),
	('trees', '4', '{"id": "4", "name": "0004Yew"}', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', 3);
INSERT INTO pagemodel.run_inputs (model, input, as_of, run, records, releases, skips) VALUES
	('trees', '', '2026-01-02 00:00:00+00', 'dd2a8fd4503d4064b813f0cbf2e470be', 3, true, NULL),
	('trees', '', '2026-01-03 00:00:00+00', 'fecb2c769157420883355491cd0dcbab', 3, true, NULL);
INSERT INTO pagemodel.runs (id, model, status, message, account, as_of, started_at, finished_at, published_at, accepted_at, compacted_at, pruned_at, added, changed, removed, fill, drops_inputs, request, model_file, model_text, engine, day, origins, record_limit, own_inputs, stage, stop_requested, dag_id, dag_run_id) VALUES
	('dd2a8fd4503d4064b813f0cbf2e470be', 'trees', 'success', '3 added, 0 changed, 0 removed', '{"done": 1, "lists": {}, "failed": 0, "engines": {}, "records": 3, "repeats": 0, "skipped": {}, "trusted": 0, "warnings": [], "conflicts": 0, "taken_back": 0, "unfinished": 0, "short_lists": [], "broken_lists": 0}', '2026-01-02 00:00:00+00', '2026-12-29 05:09:30.191129+00', '2026-12-29 05:09:30.21909+00', '2026-12-29 05:09:30.21909+00', NULL, '2026-12-29 05:09:30.21909+00', NULL, 3, 0, 0, NULL, true, NULL, 'trees.yaml', 'key: id
steps: [{extract: {id: .id, name: .name}}]', 'http', '2026-01-02', '[]', NULL, true, -1, false, NULL, NULL),
	('fecb2c769157420883355491cd0dcbab', 'trees', 'success', '1 added, 0 changed, 1 removed', '{"done": 1, "lists": {}, "failed": 0, "engines": {}, "records": 3, "repeats": 0, "skipped": {}, "trusted": 0, "warnings": [], "conflicts": 0, "taken_back": 0, "unfinished": 0, "short_lists": [], "broken_lists": 0}', '2026-01-03 00:00:00+00', '2026-12-29 05:09:30.299292+00', '2026-12-29 05:09:30.309814+00', '2026-12-29 05:09:30.309814+00', NULL, '2026-12-29 05:09:30.309814+00', NULL, 1, 0, 1, NULL, true, NULL, 'trees.yaml', 'key: id
steps: [{extract: {id: .id, name: .name}}]', 'http', '2026-01-03', '[]', NULL, true, -1, false, NULL, NULL),
	('611cc3623bed49218309a5f172221c0a', 'trees', 'held', '2 records are fewer than `min_records` (3)', '{"done": 1, "lists": {}, "failed": 0, "engines": {}, "records": 2, "repeats": 0, "skipped": {}, "trusted": 0, "warnings": [], "conflicts": 0, "taken_back": 0, "unfinished": 0, "short_lists": [], "broken_lists": 0}', '2026-01-04 00:00:00+00', '2026-12-29 05:09:30.348711+00', '2026-12-29 05:09:30.357634+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'trees.yaml', 'key: id
checks: {min_records: 3}
steps: [{extract: {id: .id, name: .name}}]', 'http', '2026-01-04', '[]', NULL, true, -1, false, NULL, NULL);
INSERT INTO pagemodel.sightings (model, key, input, since, until) VALUES
	('trees', '1', '', '2026-01-02 00:00:00+00', NULL),
	('trees', '2', '', '2026-01-02 00:00:00+00', NULL),
	('trees', '4', '', '2026-01-03 00:00:00+00', NULL),
	('trees', '3', '', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00');
INSERT INTO pagemodel.staged (run, branch, number, "position", source, input, key, data) VALUES
	('dd2a8fd4503d4064b813f0cbf2e470be', 'ace81089bd0b6eb4', 0, '\x0000', '0f7939a697d6c95f', '', '1', '{"id":"1","name":"0001Oak"}'),
	('dd2a8fd4503d4064b813f0cbf2e470be', '2eb27d859087223e', 0, '\x0001', '0f7939a697d6c95f', '', '2', '{"id":"2","name":"0002Elm"}'),
	('dd2a8fd4503d4064b813f0cbf2e470be', '19469b66f6266eb1', 0, '\x0002', '0f7939a697d6c95f', '', '3', '{"id":"3","name":"0003Fir"}'),
	('fecb2c769157420883355491cd0dcbab', 'ace81089bd0b6eb4', 0, '\x0000', '0f7939a697d6c95f', '', '1', '{"id":"1","name":"0001Oak"}'),
	('fecb2c769157420883355491cd0dcbab', '2eb27d859087223e', 0, '\x0001', '0f7939a697d6c95f', '', '2', '{"id":"2","name":"0002Elm"}'),
	('fecb2c769157420883355491cd0dcbab', '19469b66f6266eb1', 0, '\x0002', '0f7939a697d6c95f', '', '4', '{"id":"4","name":"0004Yew"}'),
	('611cc3623bed49218309a5f172221c0a', 'ace81089bd0b6eb4', 0, '\x0000', '0f7939a697d6c95f', '', '1', '{"id":"1","name":"0001Oak"}'),
	('611cc3623bed49218309a5f172221c0a', '2eb27d859087223e', 0, '\x0001', '0f7939a697d6c95f', '', '2', '{"id":"2","name":"0002Elm"}');
INSERT INTO pagemodel.workers (run, task, alive_until, sessions, branches) VALUES
	('611cc3623bed49218309a5f172221c0a', 'local', 1798521000.3549604, '[]', 1);
SELECT pg_catalog.setval('pagemodel.archive_parts_number_seq', 1, false);
SELECT pg_catalog.setval('pagemodel.changes_id_seq', 5, true);
