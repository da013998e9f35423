import type { ComponentChildren, JSX } from "preact";

const MOST_ROWS = 256;

interface RowsProps {
  caption: ComponentChildren;
  headings: ComponentChildren[];
  rows: ComponentChildren[][];
  /** How many rows there are, if not all were made. */
  total?: number;
}

/** A table, of which the first rows are shown. */
export function Rows({ caption, headings, rows, total = rows.length }: RowsProps): JSX.Element {
  const shown = rows.slice(0, MOST_ROWS);
  return (
    <table class="sl-table">
      <caption>
        {caption}
        {total > shown.length && `, of which the first ${shown.length}`}
      </caption>
      <thead>
        <tr>
          {headings.map((heading, column) => (
            <th key={column}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {shown.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
