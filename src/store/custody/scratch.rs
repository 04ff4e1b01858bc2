//! An index of an import's file, in a SQLite database of its own, so that a file of any size can be checked and sorted in
//! little memory. It holds ids and places in the file, but no words, and has no name on disk, so a kill leaves nothing.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Row, SqliteConnection};

use crate::domain::custody::import::batch::Place;
use crate::domain::custody::import::outline::{Clash, Name, Outline, Sort};
use crate::domain::time::Timestamp;
use crate::store::values::to_json;

type Result<T> = sqlx::Result<T>;

/// `line` has what each line `n` declares: its [`Extent`] and its [`Outline`]. What the server has already joins it under a
/// negative `n`. `need` has the lines' references. Rows go in as JSON arrays, in the order of these columns.
///
/// A conversation that has been imported before gets its id as its `target`, so that it is merged with no new one.
const TABLES: &str = "
    PRAGMA temp_store = FILE; PRAGMA temp.journal_mode = OFF; PRAGMA temp.cache_size = -32768; PRAGMA cache_size = -16384;
    CREATE TEMP TABLE line (n INTEGER PRIMARY KEY, start, length, checksum, sort, within, name, kind, at, target, parties,
        members, late);
    CREATE TEMP TABLE need (n, field, sort, within, name, kind);
    CREATE TEMP TABLE changed (n, name, was);";

/// Each thing that is referred to is looked for once, however many lines name it.
const INDEX: &str = "
    CREATE INDEX named ON line (sort, within, name);
    CREATE TEMP TABLE asked AS SELECT DISTINCT name, within, sort, kind FROM need;
    CREATE TEMP TABLE wanted AS
        SELECT sort, within, name FROM asked
        WHERE sort = {inbox} OR NOT EXISTS (SELECT 1 FROM line WHERE (sort, within, name) = (asked.sort, asked.within, asked.name))
        UNION SELECT sort, within, name FROM line WHERE sort = {conversation};";

/// What the server has comes first, since it keeps its own kind. A message in an unknown conversation is no second fault.
const UNMET: &str = "
    CREATE TEMP TABLE unmet AS SELECT * FROM (
        SELECT *, (SELECT min(n) FROM line WHERE (sort, within, name) = (asked.sort, asked.within, asked.name)) AS target FROM asked
    ) found
    WHERE kind <> (SELECT kind FROM line WHERE n = found.target) OR (target IS NULL AND (sort <> {message}
        OR EXISTS (SELECT 1 FROM line WHERE (sort, within, name) = ({conversation}, '', found.within))));
    CREATE INDEX unmet_named ON unmet (name, within, sort);";

/// The same line twice is harmless, unless it has a ref.
const CLASHES: &str = "
    WITH repeated AS (
        SELECT sort, within, name, min(n) AS first FROM line INDEXED BY named WHERE n > 0 AND sort <> {relation}
        GROUP BY 1, 2, 3 HAVING count(*) > 1
    ), clash AS (
        SELECT line.n, line.sort, 'repeated' AS what, line.name, NULL AS field, NULL AS detail, first
        FROM repeated CROSS JOIN line USING (sort, within, name)
        WHERE line.n > first AND (line.sort IN ({conversation}, {message}, {note}) OR checksum <> (SELECT checksum FROM line WHERE n = first))
        UNION SELECT n, sort, iif(target IS NULL, 'unknown', 'kind'), name, field, need.kind, NULL
        FROM (SELECT 1 FROM unmet LIMIT 1) CROSS JOIN need CROSS JOIN unmet USING (name, within, sort) WHERE need.kind IS unmet.kind
        UNION SELECT n, {conversation}, 'members', name, NULL, NULL, first FROM (
            SELECT n, name, first_value(n) OVER alike AS first, members <> first_value(members) OVER alike AS differs FROM line
            WHERE sort = {conversation} AND members IS NOT NULL AND target NOT LIKE 'stored%' WINDOW alike AS (PARTITION BY target ORDER BY n)
        ) WHERE differs
        UNION SELECT n, {conversation}, 'changed', name, NULL, was, NULL FROM changed
    )
    SELECT *, count(*) OVER () FROM clash ORDER BY n LIMIT ?";

/// Conversations that the API would find as one share a `home`. Then come the order of storing, and each line's `place`.
const PLAN: &str = "
    
    CREATE TEMP TABLE home (name PRIMARY KEY, n, home, late) WITHOUT ROWID;
    INSERT INTO home SELECT name, n, min(n) OVER alike, max(late) OVER alike FROM line WHERE sort = {conversation}
        WINDOW alike AS (PARTITION BY coalesce(target, n));
    CREATE TEMP TABLE last (within PRIMARY KEY, at, n) WITHOUT ROWID;
    INSERT INTO last SELECT within, at, n FROM line NOT INDEXED WHERE sort = {message} AND n > 0 ORDER BY n
        ON CONFLICT DO UPDATE SET at = excluded.at, n = excluded.n WHERE excluded.at >= at;
    CREATE TEMP TABLE plan (start, length, checksum, home, reference, at, n, tie);
    INSERT INTO plan SELECT start, length, checksum, NULL, NULL, NULL, NULL, 0 FROM line
        WHERE sort < {conversation} AND n > 0 ORDER BY sort, late, n;
    INSERT INTO plan SELECT start, length, checksum, home, reference, at, place, tie FROM (
        SELECT start, length, checksum, home, home.late, 0 AS part, line.name AS reference, last.at, last.n AS place, 0 AS tie, line.n
            FROM home CROSS JOIN line USING (n) LEFT JOIN last ON last.within = line.name
        UNION ALL SELECT own.start, own.length, own.checksum, home, home.late, 1, NULL, read.at, read.n, 0, own.n
            FROM line own CROSS JOIN home ON home.name = own.within
            LEFT JOIN line read ON (read.sort, read.within, read.name) = ({message}, own.within, own.target) AND read.n > 0
            WHERE own.sort = {read}
        UNION ALL SELECT start, length, checksum, home, home.late, 2, NULL, at, line.n, row_number() OVER (PARTITION BY at ORDER BY line.n) - 1, line.n
            FROM line NOT INDEXED CROSS JOIN home ON home.name = line.within WHERE sort >= {message} AND line.n > 0
    ) ORDER BY late, home, part, iif(part = 2, at, 0), n;
    PRAGMA temp.cache_size = -2048; PRAGMA shrink_memory;";

/// Where a line is in the file.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub start: u64,
    pub length: usize,
    pub checksum: u32,
}

/// Lines and their references, on their way in.
#[derive(Default)]
pub struct Entries {
    lines: Vec<String>,
    needs: Vec<String>,
}

/// Something that the server has already.
pub struct Known {
    pub name: Name,
    /// A conversation's id, and its `parties` unless it has been deleted.
    pub conversation: Option<(i64, Option<String>)>,
}

/// One line in the order of storing, as `Planned` explains it.
pub struct PlanRow {
    pub extent: Option<Extent>,
    pub conversation: Option<i64>,
    pub reference: Option<String>,
    pub place: Option<Place>,
    pub tie: i64,
}

pub struct Scratch(SqliteConnection);

impl Entries {
    pub fn declare(&mut self, n: i64, Extent { start, length, checksum }: Extent, outline: Outline) {
        let Outline { declares: Name { sort, within, name, kind }, at, target, parties, members, is_late } = outline;
        self.lines.push(to_json(&(
            n, start, length, checksum, sort as u8, within, name, kind, at, target, parties, members, is_late,
        )));
    }

    pub fn refer(&mut self, n: i64, field: &str, Name { sort, within, name, kind }: Name) {
        self.needs.push(to_json(&(n, field, sort as u8, within, name, kind)));
    }

    pub fn count(&self) -> usize {
        self.lines.len() + self.needs.len()
    }
}

/// Puts in the numbers for `{inbox}`, `{message}` and so on.
fn with_sorts(sql: &str) -> AssertSqlSafe<String> {
    let sorts = [Sort::Inbox, Sort::Relation, Sort::Conversation, Sort::Read, Sort::Message, Sort::Note];
    let fill =
        |sql: String, sort: Sort| sql.replace(&format!("{{{sort:?}}}").to_lowercase(), &(sort as u8).to_string());
    AssertSqlSafe(sorts.into_iter().fold(sql.into(), fill))
}

fn sort(number: u8) -> Result<Sort> {
    Sort::from_repr(number).ok_or(sqlx::Error::RowNotFound)
}

impl Scratch {
    /// In `folder`, since the system's temporary one may be small, or in memory.
    pub async fn create(folder: &Path) -> Result<Self> {
        let mut connection = SqliteConnectOptions::new()
            .in_memory(true)
            .row_buffer_size(1_024)
            .disable_statement_logging()
            .connect()
            .await?;
        let folder = folder.to_string_lossy().replace('\'', "''");
        sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA temp_store_directory = '{folder}'; {TABLES}")))
            .execute(&mut connection)
            .await?;
        Ok(Self(connection))
    }

    pub async fn add(&mut self, entries: Entries) -> Result<()> {
        for (table, columns, rows) in [("line", 13, entries.lines), ("need", 6, entries.needs)] {
            let cells = Vec::from_iter((0..columns).map(|column| format!("value->>{column}"))).join(", ");
            let sql = format!("INSERT INTO {table} SELECT {cells} FROM jsonb_each(?)");
            sqlx::query(AssertSqlSafe(sql)).bind(format!("[{}]", rows.join(","))).execute(&mut self.0).await?;
        }
        Ok(())
    }

    /// Once all lines are in.
    pub async fn index(&mut self) -> Result<()> {
        sqlx::raw_sql(with_sorts(INDEX)).execute(&mut self.0).await.map(drop)
    }

    /// What to look for on the server: every inbox and conversation, and whatever else the file lacks.
    pub async fn wanted(&mut self, skipped: usize, limit: usize) -> Result<Vec<Name>> {
        let page =
            sqlx::query_as::<_, (u8, String, String)>("SELECT sort, within, name FROM wanted WHERE rowid > ? LIMIT ?");
        let rows = page.bind(skipped as i64).bind(limit as i64).fetch_all(&mut self.0).await?;
        rows.into_iter()
            .map(|(number, within, name)| {
                Ok(Name { sort: sort(number)?, within: within.into(), name: name.into(), kind: None })
            })
            .collect()
    }

    pub async fn add_known(&mut self, known: Vec<Known>) -> Result<()> {
        let row = |Known { name: Name { sort, within, name, kind }, conversation }| {
            let (id, parties): (Option<i64>, Option<Option<String>>) = Option::unzip(conversation);
            (sort as u8, within, name, kind, id.map(|id| format!("stored {id}")), parties)
        };
        let rows = to_json(&Vec::from_iter(known.into_iter().map(row)));
        // 0 is the sort, 2 the name, 4 the target and 5 the parties.
        let declared = "line.sort = {conversation} AND line.within = '' AND line.name = value->>2 AND line.n > 0 AND value->>0 = {conversation}";
        // The second is an update, which as such would go through every line.
        let statements = [
            format!("INSERT INTO changed SELECT n, name, value->>5 FROM json_each(?) CROSS JOIN line WHERE {declared} AND instr(value->>5, parties) = 0"),
            format!("INSERT INTO line (n, target) SELECT n, value->>4 FROM json_each(?) CROSS JOIN line WHERE {declared}
                ON CONFLICT DO UPDATE SET target = excluded.target"),
            format!("INSERT INTO line (n, sort, within, name, kind, target, late)
                SELECT min(0, (SELECT min(n) FROM line)) - 1 - key, value->>0, value->>1, value->>2, value->>3, value->>4, 0
                FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM line WHERE {declared})"),
        ];
        for sql in statements {
            sqlx::query(with_sorts(&sql)).bind(&rows).execute(&mut self.0).await?;
        }
        Ok(())
    }

    /// The first few, each with its line, and how many there are in all.
    pub async fn clashes(&mut self, limit: usize) -> Result<(Vec<(i64, Sort, Clash)>, u64)> {
        sqlx::raw_sql(with_sorts(UNMET)).execute(&mut self.0).await?;
        let rows = sqlx::query(with_sorts(CLASHES)).bind(limit as i64).fetch_all(&mut self.0).await?;
        let mut clashes = Vec::new();
        for row in &rows {
            let name = row.try_get(3)?;
            let clash = match row.try_get(2)? {
                "repeated" => Clash::Repeated { name, first_line: row.try_get(6)? },
                "unknown" => Clash::Unknown { field: row.try_get(4)?, name },
                "kind" => Clash::WrongKind { field: row.try_get(4)?, name, wanted: row.try_get(5)? },
                "members" => Clash::OtherMembers { first_line: row.try_get(6)? },
                _ => Clash::Changed { name, was: row.try_get(5)? },
            };
            clashes.push((row.try_get(0)?, sort(row.try_get(1)?)?, clash));
        }
        Ok((clashes, rows.first().map_or(Ok(0), |row| row.try_get(7))?))
    }

    /// For a file without faults.
    pub async fn make_plan(&mut self) -> Result<()> {
        sqlx::raw_sql(with_sorts(PLAN)).execute(&mut self.0).await.map(drop)
    }

    pub async fn plan(&mut self, skipped: usize, limit: usize) -> Result<Vec<PlanRow>> {
        let page = sqlx::query("SELECT * FROM plan WHERE rowid > ? LIMIT ?").bind(skipped as i64).bind(limit as i64);
        let read = |row: &sqlx::sqlite::SqliteRow| {
            let extent = match row.try_get(0)? {
                Some(start) => {
                    Some(Extent { start, length: row.try_get::<u32, _>(1)? as usize, checksum: row.try_get(2)? })
                }
                None => None,
            };
            let place = row.try_get::<Option<i64>, _>(5)?.map(Timestamp).zip(row.try_get(6)?);
            Ok(PlanRow {
                extent,
                conversation: row.try_get(3)?,
                reference: row.try_get(4)?,
                place,
                tie: row.try_get(7)?,
            })
        };
        page.fetch_all(&mut self.0).await?.iter().map(read).collect()
    }
}
