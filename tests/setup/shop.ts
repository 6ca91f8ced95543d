import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../harness/site.ts";

/** The page that the documentation's examples work on. It records what was really done to it. */
export const CHECKOUT = `<h1>Checkout</h1>
<input id=email aria-label=Email required>
<button onclick="record({email: email.value}); rest.hidden = false">Continue</button>
<div id=rest hidden>
  <label>Country <select id=country><option>Chile<option>Singapore</select></label>
  <ul><li><input type=checkbox id=wrap> Gift wrap<li><input type=checkbox> Express</ul>
  <label>Password <input type=password id=password></label>
  <label>Receipt <input type=file id=receipt></label>
  <label>Coupon <input onkeydown="event.key === 'Enter' && record({coupon: value})"></label>
  <button onclick="order()">Place order</button>
  <p id=total></p>
</div>
<script>
function order() {
  if (!confirm("Sure?")) return;
  record({country: country.value, wrap: wrap.checked, password: password.value, receipt: receipt.files[0].name});
  total.textContent = "Thank you. Your order number is 7, for 42 dollars.";
}
</script>`;

/** A document's code blocks in one language, aimed at the test's site. */
export function examples(document, language, origin) {
  const blocks = readFileSync(join(ROOT, document), "utf8").matchAll(
    new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"),
  );
  return [...blocks].map(([, code]) => code.replaceAll("https://shop.example", origin));
}
