const { cleanUpLater } = require('./scratch');

/** An in-memory table of draws whose scores are already parsed, queried on every core. */
async function duckdbOn(file) {
  const instance = await require('@duckdb/node-api').DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  cleanUpLater(() => (connection.closeSync(), instance.closeSync()));
  await connection.run(
    `CREATE TABLE draws AS
     SELECT read, item, CASE WHEN starts_with(text, '{') THEN (text ->> 'score')::UTINYINT END AS score
     FROM read_ndjson($1, columns = { read: 'VARCHAR', item: 'VARCHAR', text: 'VARCHAR' }) WHERE item IS NOT NULL`,
    [file],
  );
  const ratesOf = async (draws, ...values) => {
    const rates = `SELECT read, (count(*) FILTER (mean > $1))::INTEGER AS k, count(mean)::INTEGER AS n
      FROM (SELECT read, avg(score) AS mean FROM ${draws} GROUP BY read, item) GROUP BY read ORDER BY read`;
    return (await connection.runAndReadAll(rates, values)).getRowObjects();
  };
  return {
    rates: (threshold) => ratesOf('draws', threshold),
    ratesUpTo: (highest, threshold) => ratesOf('draws WHERE score <= $2', threshold, highest),
  };
}

module.exports = { duckdbOn };
