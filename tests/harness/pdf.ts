/** A PDF with one line on each page. An empty text gives a page without any. */
export function pdfOf(texts, trailer = "") {
  const pages = texts.flatMap((text, index) => {
    const content = text && `BT /F 12 Tf 20 100 Td (${text}) Tj ET`;
    return [
      `<</Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents ${index * 2 + 4} 0 R /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ];
  });
  const kids = texts.map((_, index) => `${index * 2 + 3} 0 R`).join(" ");
  const objects = [
    "<</Type /Catalog /Pages 2 0 R>>",
    `<</Type /Pages /Count ${texts.length} /Kids [${kids}]>>`,
    ...pages,
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R ${trailer}>>\n%%EOF`;
}
