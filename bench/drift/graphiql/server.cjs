// Usage: node server.cjs PREFIX PORT. Serves the GraphiQL installed under PREFIX, and a read-only API.
const { readFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { join, extname } = require('node:path');
const { json } = require('node:stream/consumers');

const [prefix, port] = process.argv.slice(2);
const modules = join(prefix, 'node_modules');
const { buildSchema, graphql } = require(join(modules, 'graphql'));

const schema = buildSchema(`
  "The library's catalogue."
  type Query {
    "Every book on the shelves."
    books: [Book]
    "One book, by its number."
    book(id: ID!): Book
    "The reader named in the X-Reader header."
    reader: String
  }
  "A title that readers can borrow."
  type Book {
    id: ID
    title: String
    author: Author
    shelf: String @deprecated(reason: "Shelves are no longer numbered.")
  }
  "Someone who wrote a book."
  type Author {
    name: String
    born: Int
  }
`);
const books = [
  { id: '1', title: 'Emma', author: { name: 'Jane Austen', born: 1775 } },
  { id: '2', title: 'Dracula', author: { name: 'Bram Stoker', born: 1847 } },
];
const rootValue = {
  books,
  book: ({ id }) => books.find((book) => book.id === id),
  reader: (_, request) => request.headers['x-reader'],
};

const index = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Library API</title>
<link rel="stylesheet" href="/graphiql.css">
<body style="margin: 0">
<div id="graphiql" style="height: 100vh"></div>
<script src="/react.js"></script>
<script src="/react-dom.js"></script>
<script src="/graphiql.js"></script>
<script>
  const fetcher = GraphiQL.createFetcher({ url: '/graphql', enableIncrementalDelivery: false });
  const props = { fetcher, tabs: true, defaultQuery: '{ books { title } }' };
  ReactDOM.createRoot(document.getElementById('graphiql')).render(React.createElement(GraphiQL, props));
</script>`;
const files = new Map([
  ['/', index],
  ['/react.js', readFileSync(join(modules, 'react/umd/react.production.min.js'))],
  ['/react-dom.js', readFileSync(join(modules, 'react-dom/umd/react-dom.production.min.js'))],
  ['/graphiql.js', readFileSync(join(modules, 'graphiql/graphiql.min.js'))],
  ['/graphiql.css', readFileSync(join(modules, 'graphiql/graphiql.min.css'))],
]);
const types = { '': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

createServer(async (request, response) => {
  if (files.has(request.url)) {
    return response.writeHead(200, { 'content-type': types[extname(request.url)] }).end(files.get(request.url));
  }
  if (request.url !== '/graphql') return response.writeHead(404).end();
  try {
    const { query: source, variables: variableValues, operationName } = await json(request);
    const result = await graphql({ schema, source, rootValue, contextValue: request, variableValues, operationName });
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result));
  } catch {
    response.writeHead(400).end();
  }
}).listen(Number(port), '127.0.0.1');
