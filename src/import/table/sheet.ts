import type { SourceFile } from '../source-file';

export interface Row {
  /** From 1, as an editor or a spreadsheet counts. */
  number: number;
  cells: unknown;
}

/** Rows under named columns, whatever the file's syntax. */
export interface Sheet {
  format: string;
  unit: 'line' | 'row';
  columns: string[];
  /** Whether "7,500" is seven and a half, as it is where a semicolon separates the cells. */
  commaIsDecimal?: boolean;
  getter(column: number): (cells: Row['cells']) => unknown;
  rows(): AsyncIterable<Row[]>;
}

/** `fitOf` says how much a row of cells looks like the header. */
export type OpenSheet = (file: SourceFile, fitOf: (cells: string[]) => number) => Promise<Sheet>;
