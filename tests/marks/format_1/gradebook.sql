-- Synthetic marks as format 1 stores them. Every later version must open this: never edit it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
    id VARCHAR(32) NOT NULL,
    name VARCHAR(128) NOT NULL,
    duedate DATETIME,
    course_id VARCHAR(128) NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (name),
    FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('assignment','tp_synthetic',NULL,'default_course');
CREATE TABLE autograder_note (note TEXT PRIMARY KEY);
CREATE TABLE autograder_student (
    student TEXT PRIMARY KEY,
    digest TEXT,  -- of all that the marks and the notebook rest on; NULL until both are written
    history TEXT NOT NULL  -- JSON: by exercise or question, a list of history.Version
);
INSERT INTO "autograder_student" VALUES('bob','aedb8ae31854acc6956d10da312f36c5bbd706d827116aa5049bfa5ba9c57a3f','{"loss": [{"text": null, "file_digest": "", "auto_share": null, "manual": null, "out_of": 0, "extra": null, "comment": null, "to_review": false}], "fit": [{"text": null, "file_digest": "", "auto_share": null, "manual": null, "out_of": 0, "extra": null, "comment": null, "to_review": false}], "q1": [{"text": null, "file_digest": "", "auto_share": null, "manual": null, "out_of": 0, "extra": null, "comment": null, "to_review": false}], "q2": [{"text": null, "file_digest": "", "auto_share": null, "manual": null, "out_of": 0, "extra": null, "comment": null, "to_review": false}]}');
INSERT INTO "autograder_student" VALUES('ada','ebf097797f42bff9904436e1db887d694d7c1a376feaec64696243ff9b6d9b10','{"loss": [{"text": "def loss(y, f):\n    return f - y", "file_digest": "", "auto_share": 0.5, "manual": 3.0, "out_of": 4.0, "extra": null, "comment": "Presque.", "to_review": true}], "fit": [{"text": "def fit(): ...", "file_digest": "", "auto_share": 1.0, "manual": null, "out_of": 0, "extra": 0.5, "comment": null, "to_review": false}], "q1": [{"text": "Parce que.", "file_digest": "", "auto_share": null, "manual": 2.0, "out_of": 2.5, "extra": null, "comment": "Bien vu.", "to_review": false}, {"text": "Mieux.", "file_digest": "", "auto_share": null, "manual": null, "out_of": 0, "extra": null, "comment": "Bien vu.", "to_review": false}], "q2": [{"text": "", "file_digest": "", "auto_share": 0, "manual": null, "out_of": 0, "extra": null, "comment": null, "to_review": false}]}');
CREATE TABLE base_cell (
    id VARCHAR(32) NOT NULL,
    name VARCHAR(128) NOT NULL,
    notebook_id VARCHAR(32) NOT NULL,
    type VARCHAR(50),
    PRIMARY KEY (id),
    UNIQUE (name, notebook_id, type),
    FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('grade-loss','loss','notebook','GradeCell');
INSERT INTO "base_cell" VALUES('solution-loss','loss','notebook','SolutionCell');
INSERT INTO "base_cell" VALUES('grade-fit','fit','notebook','GradeCell');
INSERT INTO "base_cell" VALUES('solution-fit','fit','notebook','SolutionCell');
INSERT INTO "base_cell" VALUES('grade-q1','q1','notebook','GradeCell');
INSERT INTO "base_cell" VALUES('solution-q1','q1','notebook','SolutionCell');
INSERT INTO "base_cell" VALUES('grade-q2','q2','notebook','GradeCell');
INSERT INTO "base_cell" VALUES('solution-q2','q2','notebook','SolutionCell');
CREATE TABLE comment (
    id VARCHAR(32) NOT NULL,
    notebook_id VARCHAR(32),
    cell_id VARCHAR(32),
    auto_comment TEXT,
    manual_comment TEXT,
    PRIMARY KEY (id),
    UNIQUE (cell_id, notebook_id),
    FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id),
    FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('81b637d8fcd2c6da6359e6963113a117-loss','81b637d8fcd2c6da6359e6963113a117','solution-loss',NULL,NULL);
INSERT INTO "comment" VALUES('81b637d8fcd2c6da6359e6963113a117-fit','81b637d8fcd2c6da6359e6963113a117','solution-fit',NULL,NULL);
INSERT INTO "comment" VALUES('81b637d8fcd2c6da6359e6963113a117-q1','81b637d8fcd2c6da6359e6963113a117','solution-q1',NULL,NULL);
INSERT INTO "comment" VALUES('81b637d8fcd2c6da6359e6963113a117-q2','81b637d8fcd2c6da6359e6963113a117','solution-q2',NULL,NULL);
INSERT INTO "comment" VALUES('fdee430d40bd57deeac186cd9790033d-loss','fdee430d40bd57deeac186cd9790033d','solution-loss',NULL,'Presque.');
INSERT INTO "comment" VALUES('fdee430d40bd57deeac186cd9790033d-fit','fdee430d40bd57deeac186cd9790033d','solution-fit',NULL,NULL);
INSERT INTO "comment" VALUES('fdee430d40bd57deeac186cd9790033d-q1','fdee430d40bd57deeac186cd9790033d','solution-q1',NULL,'Bien vu.');
INSERT INTO "comment" VALUES('fdee430d40bd57deeac186cd9790033d-q2','fdee430d40bd57deeac186cd9790033d','solution-q2',NULL,NULL);
CREATE TABLE course (
    id VARCHAR(128) NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (id)
);
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
    id VARCHAR(32) NOT NULL,
    notebook_id VARCHAR(32),
    cell_id VARCHAR(32),
    auto_score FLOAT,
    manual_score FLOAT,
    extra_credit FLOAT,
    needs_manual_grade BOOLEAN NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (cell_id, notebook_id),
    FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id),
    FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('81b637d8fcd2c6da6359e6963113a117-loss','81b637d8fcd2c6da6359e6963113a117','grade-loss',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('81b637d8fcd2c6da6359e6963113a117-fit','81b637d8fcd2c6da6359e6963113a117','grade-fit',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('81b637d8fcd2c6da6359e6963113a117-q1','81b637d8fcd2c6da6359e6963113a117','grade-q1',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('81b637d8fcd2c6da6359e6963113a117-q2','81b637d8fcd2c6da6359e6963113a117','grade-q2',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('fdee430d40bd57deeac186cd9790033d-loss','fdee430d40bd57deeac186cd9790033d','grade-loss',2.0,3.0,NULL,1);
INSERT INTO "grade" VALUES('fdee430d40bd57deeac186cd9790033d-fit','fdee430d40bd57deeac186cd9790033d','grade-fit',6.0,NULL,0.5,0);
INSERT INTO "grade" VALUES('fdee430d40bd57deeac186cd9790033d-q1','fdee430d40bd57deeac186cd9790033d','grade-q1',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('fdee430d40bd57deeac186cd9790033d-q2','fdee430d40bd57deeac186cd9790033d','grade-q2',0.0,NULL,NULL,0);
CREATE TABLE grade_cells (
    id VARCHAR(32) NOT NULL,
    max_score FLOAT NOT NULL,
    cell_type VARCHAR(8) NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('grade-loss',4.0,'code');
INSERT INTO "grade_cells" VALUES('grade-fit',6.0,'code');
INSERT INTO "grade_cells" VALUES('grade-q1',2.5,'markdown');
INSERT INTO "grade_cells" VALUES('grade-q2',2.5,'markdown');
CREATE TABLE notebook (
    id VARCHAR(32) NOT NULL,
    name VARCHAR(128) NOT NULL,
    assignment_id VARCHAR(32),
    kernelspec VARCHAR(1024),
    PRIMARY KEY (id),
    UNIQUE (name, assignment_id),
    FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('notebook','tp_synthetic','assignment',NULL);
CREATE TABLE solution_cells (
    id VARCHAR(32) NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('solution-loss');
INSERT INTO "solution_cells" VALUES('solution-fit');
INSERT INTO "solution_cells" VALUES('solution-q1');
INSERT INTO "solution_cells" VALUES('solution-q2');
CREATE TABLE source_cell (
    id VARCHAR(32) NOT NULL,
    name VARCHAR(128) NOT NULL,
    cell_type VARCHAR(8) NOT NULL,
    locked BOOLEAN NOT NULL,
    source TEXT,
    checksum VARCHAR(128),
    notebook_id VARCHAR(32),
    PRIMARY KEY (id),
    UNIQUE (name, notebook_id),
    FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
CREATE TABLE student (
    id VARCHAR(128) NOT NULL,
    first_name VARCHAR(128),
    last_name VARCHAR(128),
    email VARCHAR(128),
    lms_user_id VARCHAR(128),
    PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('bob',NULL,NULL,NULL,NULL);
INSERT INTO "student" VALUES('ada',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
    id VARCHAR(32) NOT NULL,
    assignment_id VARCHAR(32),
    student_id VARCHAR(128),
    timestamp DATETIME,
    extension DATETIME,
    PRIMARY KEY (id),
    UNIQUE (assignment_id, student_id),
    FOREIGN KEY(assignment_id) REFERENCES assignment (id),
    FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('81b637d8fcd2c6da6359e6963113a117','assignment','bob',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('fdee430d40bd57deeac186cd9790033d','assignment','ada',NULL,NULL);
CREATE TABLE submitted_notebook (
    id VARCHAR(32) NOT NULL,
    assignment_id VARCHAR(32),
    notebook_id VARCHAR(32),
    flagged BOOLEAN,
    late_submission_penalty FLOAT,
    PRIMARY KEY (id),
    UNIQUE (notebook_id, assignment_id),
    FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id),
    FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('fdee430d40bd57deeac186cd9790033d','fdee430d40bd57deeac186cd9790033d','notebook',0,NULL);
INSERT INTO "submitted_notebook" VALUES('81b637d8fcd2c6da6359e6963113a117','81b637d8fcd2c6da6359e6963113a117','notebook',0,NULL);
CREATE TABLE task_cells (
    id VARCHAR(32) NOT NULL,
    max_score FLOAT NOT NULL,
    cell_type VARCHAR(8) NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE INDEX grade_by_notebook ON grade (notebook_id);
CREATE INDEX comment_by_notebook ON comment (notebook_id);
COMMIT;
PRAGMA user_version = 1;
