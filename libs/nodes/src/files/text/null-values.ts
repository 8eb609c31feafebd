export type IsNull = (text: string) => boolean;

const numberOf = (text: string): number =>
  /^[+−-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?$/i.test(text)
    ? Number(text.replace(',', '.').replace('−', '-'))
    : NaN;

/** Undefined without markers. A number matches with any zeros after it: `-9999` also stands for `-9999,00`. */
export function nullMatcher(markers: readonly string[] = []): IsNull | undefined {
  if (markers.length === 0) return undefined;
  const texts = new Set(markers.map((marker) => marker.trim().toLowerCase()));
  const numbers = [...texts].map(numberOf).filter((number) => !Number.isNaN(number));
  // Nearly every cell is told from a marker by how it starts.
  const starts = new Set(
    [...texts].flatMap((text) => [text.charAt(0), text.charAt(0).toUpperCase(), '−', '+']),
  );
  return (text) =>
    starts.has(text.charAt(0)) && (texts.has(text.toLowerCase()) || numbers.includes(numberOf(text)));
}
