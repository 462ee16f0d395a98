// Addresses of the panel's pages, for texts that are read elsewhere.

export const cardPath = (project: string, card: number): string => `/card?project=${project}&id=${card}`;

export const cardUrl = (publicUrl: string, project: string, card: number): string =>
  publicUrl + cardPath(project, card);

export const techLeadPath = (project: string): string => `/tech-lead?project=${project}`;

export const productPath = (project: string, wish?: number): string =>
  `/product?project=${project}${wish ? `&wish=${wish}` : ""}`;

export const schedulesPath = (project: string): string => `/schedules?project=${project}`;

export const releasesPath = (project: string): string => `/releases?project=${project}`;

/** A gate's artifact, or a picture of a page. */
export const filePath = (id: number): string => `/api/v1/files/${id}`;

/** A job's commits up to `commit`, as a git bundle. */
export const workPath = (jobId: string, commit: string): string => `/api/v1/work/${jobId}/${commit}`;
