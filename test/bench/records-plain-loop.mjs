// What someone would write by hand in place of the turbine example: node records-plain-loop.mjs <csv> <folder>
import { closeSync, createReadStream, fsyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { parse } from 'csv-parse';

const [csv, out] = process.argv.slice(2);

function sink(name) {
  const file = openSync(join(out, name), 'a');
  let text = '';
  return {
    write(value) {
      text += JSON.stringify(value) + '\n';
      if (text.length < 65_536) return;
      writeSync(file, text);
      text = '';
    },
    close() {
      writeSync(file, text);
      fsyncSync(file);
      closeSync(file);
    },
  };
}

function faultOf(record) {
  for (const name of ['WindSpeed', 'ActivePower', 'RotorSpeed']) {
    const number = record[name].trim() === '' ? NaN : Number(record[name]);
    if (!Number.isFinite(number)) return `${name} is no number`;
    record[name] = number;
  }
  if (!record.TurbineId.trim() || !record.UTCTime.trim()) return 'TurbineId and UTCTime are required';
  if (record.WindSpeed < 0 || record.RotorSpeed < 0) return 'A speed is negative';
}

const [readings, errors] = [sink('TurbineTimeseries.jsonl'), sink('ErrorTimeseries.jsonl')];
let line = 1;
const parser = createReadStream(csv).pipe(parse({ columns: true }));
await finished(
  parser.on('data', (record) => {
    line++;
    const message = faultOf(record);
    if (message) errors.write({ record, error: { message, line, time: new Date().toISOString() } });
    else readings.write(record);
  }),
);
readings.close();
errors.close();
