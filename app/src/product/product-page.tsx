"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { productPath } from "../../../core/formats/links.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { changesRoles, useLive } from "../api/use-live.ts";
import { useProject } from "../shell/installation.tsx";
import { ProjectFrame } from "../shell/project-frame.tsx";
import { Composer } from "../talk/composer.tsx";
import { Link } from "../ui/link.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Command, Section } from "../ui/text.tsx";
import { useGo } from "../ui/use-go.ts";
import { deliveredOf, peopleOf, StateBadge } from "./progress.tsx";
import { WishView } from "./wish-view.tsx";

function NewWish({ project }: { project: string }): ReactNode {
  const go = useGo();
  const settings = useProject(project);
  if (settings && !settings.productRole)
    return (
      <Empty title="The product role is off">
        <p>
          It turns a wish into a requirement and cards. An admin turns it on in the project's settings, or
          with:
        </p>
        <Command>{`beeverforge project set ${project} --product-role on`}</Command>
      </Empty>
    );
  return (
    <Composer
      draft={`${project}:wish`}
      label="What do you wish for?"
      submit="Talk it over"
      send={async (text, key) =>
        go(productPath(project, (await call("product.wish", { project, text, key })).id))
      }
    />
  );
}

function Wishes({ project }: { project: string }): ReactNode {
  const live = useLive("product.list", { project }, changesRoles(project));
  if (!live.data) return <Pending live={live} />;
  return (
    <div className="max-w-3xl space-y-6">
      <NewWish project={project} />
      {live.data.length > 0 && (
        <Section title="Wishes and requirements">
          <ul className="box divide-y overflow-hidden">
            {live.data.map(({ id, title, state, cards, ...people }) => (
              <li key={id}>
                <Link
                  href={productPath(project, id)}
                  className="flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-sunken"
                >
                  <span className="min-w-0 grow">
                    <span className="block font-medium">{inert(title)}</span>
                    <span className="text-muted text-xs">
                      {peopleOf({ state, ...people })}
                      {cards.length > 0 && ` · ${deliveredOf(cards)}`}
                    </span>
                  </span>
                  <StateBadge state={state} />
                </Link>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </div>
  );
}

export function ProductPage(): ReactNode {
  const wish = useSearchParams().get("wish") ?? "";
  return (
    <ProjectFrame>
      {(project) =>
        /^[1-9]\d{0,8}$/.test(wish) ? (
          <WishView key={wish} project={project} id={Number(wish)} />
        ) : (
          <Wishes project={project} />
        )
      }
    </ProjectFrame>
  );
}
