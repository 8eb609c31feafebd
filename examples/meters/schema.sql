-- Master data. The factor is the ratio of the meter's current transformer.
CREATE TABLE meters (
  id text PRIMARY KEY,
  name text NOT NULL,
  factor numeric NOT NULL
);

INSERT INTO meters VALUES ('M1', 'Compressor', 40), ('M2', 'Furnace', 120), ('M3', 'Office', 1);

-- The energy between two readings counts for the quarter of an hour in which that interval begins.
-- A meter's first reading has no interval, and no energy.
CREATE TABLE readings (
  meter text,
  time timestamptz,
  since timestamptz,
  quarter timestamptz,
  kwh numeric,
  received timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (meter, time)
);

CREATE INDEX ON readings (meter, quarter);

CREATE TABLE quarter_hours (
  meter text,
  quarter timestamptz,
  kwh numeric NOT NULL,
  PRIMARY KEY (meter, quarter)
);
