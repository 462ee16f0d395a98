const cents = { mug: 900, shirt: 2200 };

export default (query) => ({ cents: cents[query.get("item")] ?? null });
