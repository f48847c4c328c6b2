// A shop's page of a real size: about 3,000 elements and 200 kB, most of it menus, reviews and other products.
import { useState } from "react";

const times = (count, render) => Array.from({ length: count }, (_, n) => render(n));

function Department({ number }) {
  const [open, setOpen] = useState(false);
  return (
    <li className="department relative px-3 py-2">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        Department {number}
      </button>
      <div className="flyout absolute shadow-lg" hidden={!open}>
        {times(5, (group) => (
          <section key={group} className="flex flex-col gap-2">
            <h3 className="text-sm font-semibold">Aisle {group}</h3>
            <ul>
              {times(8, (shelf) => (
                <li key={shelf} className="py-1">
                  <a
                    className="block truncate rounded px-2 text-sm text-gray-700 hover:bg-gray-100 hover:underline"
                    href={`/about/${number}/${group}/${shelf}`}
                  >
                    Furniture on shelf {shelf}
                  </a>
                </li>
              ))}
            </ul>
          </section>
        ))}
      </div>
    </li>
  );
}

function Stars() {
  return (
    <span className="stars flex items-center" role="img" aria-label="Five stars">
      {times(5, (n) => (
        <svg key={n} viewBox="0 0 20 20" aria-hidden="true">
          <path d="M10 1l3 6 6 1-5 5 2 6-6-3-6 3 2-6-5-5 6-1z" />
        </svg>
      ))}
    </span>
  );
}

function Tile({ children }) {
  const [saved, setSaved] = useState(false);
  return (
    <div className="tile flex flex-col rounded-lg border border-gray-200">
      <img className="aspect-square object-cover" src="/logo.svg" alt="" width="160" height="160" loading="lazy" />
      <h3 className="text-sm font-medium">{children}</h3>
      <Stars />
      <button type="button" className="rounded-md px-3 py-2" aria-pressed={saved} onClick={() => setSaved(!saved)}>
        Save for later
      </button>
    </div>
  );
}

function Review({ subject, number }) {
  return (
    <article className="review border-b border-gray-200 py-6">
      <header className="flex items-center gap-4">
        <b className="font-medium text-gray-900">Customer {number}</b>
        <Stars />
      </header>
      <p className="mt-4 text-base text-gray-600">
        I ordered number {subject} for our hall, and it came two days early. It was well packed, the holes were where
        the drawing said, and putting it together took one of us a quarter of an hour. After a winter of wet coats and
        school bags it still looks new. The colour is a little darker than in the pictures, which suits us.
      </p>
    </article>
  );
}

export function Card({ item, root }) {
  return (
    <Tile>
      <a className="item" href={`${root}/item/${item}`}>{`Product ${item}`}</a>
    </Tile>
  );
}

export function Next({ page }) {
  return (
    <a className="next" href={page}>
      Next
    </a>
  );
}

function Content({ root, number, product, items, next }) {
  return (
    <>
      <main className="grid">
        {Object.entries(product ?? {}).map(([name, value]) => (
          <p key={name} className={name}>
            {value}
          </p>
        ))}
        {items?.map((item) => (
          <Card key={item} item={item} root={root} />
        ))}
        {next && <Next page={next} />}
      </main>
      {product && (
        <aside className="grid">
          {times(50, (n) => (
            <Tile key={n}>
              <a href={`/about/offer/${number}/${n}`}>{`Offer ${number}-${n}`}</a>
            </Tile>
          ))}
        </aside>
      )}
      <section>
        {times(50, (n) => (
          <Review key={n} subject={number} number={n} />
        ))}
      </section>
    </>
  );
}

export function Page({ content }) {
  return (
    <>
      <nav>
        <ul className="flex">
          {times(12, (n) => (
            <Department key={n} number={n} />
          ))}
        </ul>
      </nav>
      {content ? <Content {...content} /> : <p>Loading…</p>}
      <footer className="grid">
        {times(126, (n) => (
          <p key={n} className="text-xs text-gray-500">
            <a href={`/about/terms/${n}`}>Terms of sale and delivery, part {n}</a>
          </p>
        ))}
      </footer>
    </>
  );
}
