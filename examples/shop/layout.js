// The frame that every page of the shop shares.
const style = `
  body { margin: 0; font: 16px/1.5 system-ui, sans-serif; color: #22302c; background: #f6f4ee; }
  header { display: flex; justify-content: space-between; padding: 1rem 2rem; color: #fff; background: #1f4d42; }
  nav a { margin-left: 1.25rem; color: inherit; text-decoration: none; }
  main { max-width: 40rem; margin: 2rem auto; padding: 0 1rem; }
  h2 { margin: 0 0 .5rem; font-size: 1.1rem; }
  .card { margin-bottom: 1rem; padding: 1.25rem; background: #fff; border-radius: .5rem; box-shadow: 0 1px 3px #0002; }
  .row { display: flex; align-items: center; justify-content: space-between; }
  label { display: block; margin-bottom: 1rem; }
  input, textarea { display: block; box-sizing: border-box; width: 100%; padding: .5rem; font: inherit; }
  .btn { display: inline-block; padding: .5rem 1rem; font: inherit; color: #1f4d42; text-decoration: none;
    background: #fff; border: 1px solid #1f4d42; border-radius: .35rem; cursor: pointer; }
  .primary { color: #fff; background: #1f4d42; }
  [role=status] { font-weight: 600; }`;

const layout = (title, body, script = '') => `<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width">
  <title>${title} · The Tea Shelf</title>
  <link rel="icon" href="data:,">
  <style>${style}</style>
</head>
<body>
  <header>
    <strong>The Tea Shelf</strong>
    <nav aria-label="Main">
      <a href="/">Catalog</a><a href="/cart">Cart</a><a href="/login">Account</a><a href="/contact">Contact</a>
    </nav>
  </header>
  <main>
    <h1>${title}</h1>${body}
    <p role="status"></p>
  </main>
  <script>
    const say = (text) => { document.querySelector('[role=status]').textContent = text; };${script}
  </script>
</body>
</html>`;

module.exports = { layout };
